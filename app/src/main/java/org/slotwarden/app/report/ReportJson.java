package org.slotwarden.app.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.slotwarden.app.capacity.AdviceJson;
import org.slotwarden.app.capacity.Capacity;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.app.capacity.Use;
import org.slotwarden.app.history.Counts;
import org.slotwarden.app.history.Metric;
import org.slotwarden.app.history.PolicyMark;
import org.slotwarden.app.history.PoolHistory;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.wire.Wire;

/** A report for programs. What is unknown is null. */
public final class ReportJson {
    private ReportJson() {}

    public static ObjectNode of(Report report) {
        ObjectNode json = Wire.JSON
                .createObjectNode()
                .put("fromMillis", report.fromMillis())
                .put("toMillis", report.toMillis())
                .put("nodes", report.nodes());
        json.putPOJO("incidents", report.incidents());
        ArrayNode closed = json.putArray("closedNodes");
        report.closedNodes()
                .forEach((node, closure) -> closed.addObject()
                        .put("node", node)
                        .put("sinceMillis", closure.sinceMillis())
                        .put("reason", closure.reason()));
        ArrayNode restarts = json.putArray("pendingRestarts");
        report.pendingRestarts()
                .forEach((node, restart) ->
                        restarts.addObject().put("node", node).put("runningJobs", restart.runningJobs()));
        ArrayNode rollouts = json.putArray("unfinishedRollouts");
        report.unfinishedRollouts()
                .forEach(one -> rollouts.addObject()
                        .put("id", one.id())
                        .put("title", one.title())
                        .put("startedMillis", one.startedMillis())
                        .put("state", one.describe(report.toMillis())));
        ArrayNode silent = json.putArray("silentNodes");
        report.silentNodes()
                .forEach((node, why) -> silent.addObject().put("node", node).put("why", why));
        json.putPOJO("unknowns", report.unknowns());
        Capacity capacity = report.capacity();
        ObjectNode sums =
                json.putObject("capacity").put("nodes", capacity.nodes()).put("moreJobs", capacity.moreJobs());
        sums.set("period", use(capacity.days(), capacity.now()));
        sums.set("before", use(capacity.days().before(), capacity.before()));
        PoolHistory history = report.history();
        ObjectNode past = json.putObject("history");
        past.set("total", counts(history.over(history.days())));
        ArrayNode days = past.putArray("days");
        history.days()
                .each()
                .forEach(day -> days.addObject().put("day", Days.date(day)).setAll(counts(history.on(day))));
        ArrayNode changes = past.putArray("policyChanges");
        for (PolicyMark mark : history.marks()) {
            ObjectNode change = changes.addObject()
                    .put("atMillis", mark.firstMillis())
                    .put("what", mark.what())
                    .put("nodes", mark.nodes());
            ObjectNode before = change.putObject("perDayBefore");
            ObjectNode after = change.putObject("perDayAfter");
            for (Metric metric : Metric.values()) {
                before.put(metric.key(), mark.perDay(metric, mark.before()));
                after.put(metric.key(), mark.perDay(metric, mark.after()));
            }
        }
        json.putArray("savings")
                .addAll(report.bestSavings().stream()
                        .map(one -> AdviceJson.of(one)
                                .put("savedGiBHours", Amounts.gibHours((double) one.savedMiBSeconds())))
                        .toList());
        return json;
    }

    private static ObjectNode counts(Counts counts) {
        ObjectNode json = Wire.JSON.createObjectNode();
        for (Metric metric : Metric.values()) {
            Double value = metric.in(counts);
            if (value != null && value % 1 == 0) json.put(metric.key(), value.longValue());
            else json.put(metric.key(), value);
        }
        return json;
    }

    private static ObjectNode use(Days days, Use use) {
        boolean known = use.jobs() > 0 || use.starvedCores() != null;
        return Wire.JSON
                .createObjectNode()
                .put("firstDay", Days.date(days.first()))
                .put("lastDay", Days.date(days.last()))
                .put("jobs", known ? (Long) use.jobs() : null)
                .put("requestedGiBHours", known ? (Double) Amounts.gibHours(use.requestedMiBSeconds()) : null)
                .put("unusedGiBHours", known ? (Double) Amounts.gibHours(use.unusedMiBSeconds()) : null)
                .put("unusedShare", use.unusedShare())
                .put("cores", use.starvedCores() == null ? null : (Double) use.offeredCores())
                .put("starvedCores", use.starvedCores())
                .put(
                        "extraGiBHours",
                        known
                                ? (Double) Amounts.gibHours(
                                        (double) use.overcommit().extraMiBSeconds())
                                : null)
                .put("parkedSeconds", known ? (Long) use.overcommit().parkedSeconds() : null)
                .put(
                        "lostGiBHours",
                        known
                                ? (Double) Amounts.gibHours(
                                        (double) use.overcommit().lostMiBSeconds())
                                : null);
    }
}
