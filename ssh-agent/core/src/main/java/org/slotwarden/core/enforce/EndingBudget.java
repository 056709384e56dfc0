package org.slotwarden.core.enforce;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.protocol.model.Finding;

/**
 * The automatic endings of the last hour. The policy's maxEndingsPerHour applies separately to holds for an overrun and to endings
 * that relieve a memory shortage.
 */
public record EndingBudget(List<Spent> spent) {
    public static final EndingBudget UNSPENT = new EndingBudget(List.of());

    /** The evidence key under which an ending's event names its {@link Account}. */
    static final String EVIDENCE = "budget";

    private static final long HOUR_MILLIS = 3_600_000;

    /** What an ending is charged to. */
    public enum Account {
        OVERRUN,
        RELIEF,
        NONE;

        public static Account of(Decision.Cause cause, Route route) {
            // No cap applies to making room for jobs that safe overcommit let in.
            if (route == Route.SITE_LIMIT || cause == Decision.Cause.OVERCOMMIT) return NONE;
            return cause == Decision.Cause.OVER_LIMIT ? OVERRUN : RELIEF;
        }

        /** An event that names no account, as in the journal of release 0.1.0, counts as an overrun. */
        static Account of(Finding ending) {
            for (Account account : values())
                if (account.label().equals(ending.evidence().get(EVIDENCE))) return account;
            return OVERRUN;
        }

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** @param owner the job's owner if the job was over its limit; otherwise null */
    public record Spent(
            long atMillis, Account account, @Nullable String owner) {}

    public EndingBudget plus(Spent ending) {
        if (ending.account() == Account.NONE) return this;
        return new EndingBudget(
                Stream.concat(lastHour(ending.atMillis()), Stream.of(ending)).toList());
    }

    /** One owner's jobs count for at most half of the relief budget, so that no single owner can use it up. */
    public int left(Account account, Policy policy, long nowMillis) {
        int left = policy.maxEndingsPerHour();
        Map<String, Integer> byOwner = new HashMap<>();
        for (Spent ending :
                lastHour(nowMillis).filter(one -> one.account() == account).toList()) {
            if (account != Account.RELIEF
                    || ending.owner() == null
                    || byOwner.merge(ending.owner(), 1, Integer::sum) <= policy.maxEndingsPerHour() / 2) left--;
        }
        return left;
    }

    private Stream<Spent> lastHour(long nowMillis) {
        return spent.stream().filter(ending -> nowMillis - ending.atMillis() <= HOUR_MILLIS);
    }
}
