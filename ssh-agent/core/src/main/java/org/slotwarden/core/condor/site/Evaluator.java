package org.slotwarden.core.condor.site;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** HTCondor's own evaluation of ClassAd expressions. */
public interface Evaluator {
    /** For each ad, each expression's value as a whole number, with 1 for true; null where it has no such value. */
    List<List<@Nullable Long>> evaluate(List<ObjectNode> ads, List<String> expressions) throws IOException;
}
