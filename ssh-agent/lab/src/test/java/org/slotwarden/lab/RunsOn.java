package org.slotwarden.lab;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Limits a scenario to some of the guests that have its class. A scenario runs on more than one guest only where the kernel or
 * HTCondor's version can change its outcome.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface RunsOn {
    Layout[] value();
}
