package org.slotwarden.core.containment;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Survey;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

/** Reports Docker jobs whose container is running but whose cgroup has not been found. */
public final class UnfoundContainers {
    /** Time for Docker to start the container and then to answer the query for its name. */
    private static final long STARTING_MILLIS = 30_000;

    private UnfoundContainers() {}

    public static List<Finding> detect(NodeView view) {
        Survey survey = view.survey();
        List<Finding> findings = new ArrayList<>();
        survey.dockerClients().forEach((starter, client) -> {
            Run run = view.runOf(starter, survey.starters().get(starter));
            if (run == null || run.inContainer() || survey.uptimeMillis() - client.startTicks() * 10 < STARTING_MILLIS)
                return;
            findings.add(run.finding(
                    FindingKind.JOB_NOT_JUDGED,
                    run.subject()
                            + " runs in a Docker container whose cgroup has not been found. Slotwarden cannot measure it or hold it, so only Docker's own limit applies.",
                    "See that \"docker ps\" answers root on this node, and lists the job's container.",
                    Map.of()));
        });
        return findings;
    }
}
