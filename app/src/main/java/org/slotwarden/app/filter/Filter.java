package org.slotwarden.app.filter;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.protocol.model.Figure;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.SizeInput;

/** What was typed in a filter box: words and terms, all of which must hold. Letter case does not matter. */
public final class Filter {
    public static final Filter NONE = new Filter("", List.of(), null);

    private static final int MAX_CHARS = 2000;
    private static final Pattern TOKEN = Pattern.compile("(?:[^\\s\\h\"]++|\"[^\"]*+\"?)++");
    private static final Pattern TERM = Pattern.compile("(\\p{Alpha}+)(:!?|[<>]=?)(.*)");
    /** "used > 2 GiB" and "owner: alice" are one term each. */
    private static final Pattern SPACED = Pattern.compile(
            "(?i)\\b(" + Measure.ALL.stream().map(Measure::key).collect(joining("|"))
                    + ")\\h*([<>]=?)\\h*([\\d.,]*)(?:\\h*(%|[kmgt]i?b?\\b))?|(?<=\\p{Alpha}:)\\h+(?=[^\\h:<>=]+(?:\\h|$))");

    /** "owner = alice", "owner != bob" and "owner:alice, bob" are one term each. */
    private static final Pattern EQUALS =
            Pattern.compile("(?<=\\p{Alpha})\\h*(!?)=\\h*(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$)");

    private static final Pattern COMMA = Pattern.compile("(:[^\\s\"]*,)\\h+");
    private static final Pattern JOB_ID = Pattern.compile("\\d+\\.\\d+|\\S+#\\d+\\.\\d+#\\d+");

    private record Term(
            @Nullable Field field, @Nullable Measure measure, boolean ofIncidents, Predicate<Subject> test) {}

    private final String text;
    private final List<Term> terms;
    private final @Nullable String job;

    private Filter(String text, List<Term> terms, @Nullable String job) {
        this.text = text;
        this.terms = terms;
        this.job = job;
    }

    /**
     * A term that has no value yet is ignored.
     *
     * @throws BadInputException if a term makes no sense
     */
    public static Filter parse(String text) {
        if (text.length() > MAX_CHARS) throw new BadInputException("a filter has at most " + MAX_CHARS + " characters");
        List<Term> terms = new ArrayList<>();
        String job = null;
        String tight = EQUALS.matcher(text.replaceAll("[“”]", "\"")).replaceAll(":$1");
        tight = SPACED.matcher(tight).replaceAll("$1$2$3$4");
        while (COMMA.matcher(tight).find()) tight = COMMA.matcher(tight).replaceAll("$1");
        for (String token :
                TOKEN.matcher(tight).results().map(MatchResult::group).toList()) {
            boolean minus = token.startsWith("-") || token.startsWith("!");
            String rest = token.substring(minus ? 1 : 0);
            Matcher term = TERM.matcher(rest);
            boolean named = term.matches();
            boolean negated = minus != (named && term.group(2).equals(":!"));
            String value = (named ? term.group(3) : rest).replace("\"", "");
            boolean jobId = JOB_ID.matcher(value).matches() && !rest.startsWith("\"");
            Measure measure = named ? Measure.find(term.group(1)) : null;
            Field field = measure != null ? null : named ? field(term.group(1)) : jobId ? Field.JOB : null;
            if (value.isEmpty()) continue;
            if (field == Field.JOB && jobId && !negated) job = value;
            if (named && (measure != null) != term.group(2).matches("[<>].?")) {
                String key = term.group(1).toLowerCase(Locale.ROOT);
                throw new BadInputException(
                        "write " + key + (measure != null ? ">90% or " + key + "<2G" : ":NAME") + ", not " + rest);
            }
            if (measure != null)
                terms.add(new Term(null, measure, false, amount(measure, term.group(2), value, negated)));
            else if (field != null) terms.add(new Term(field, null, field.ofIncidents(), name(field, value, negated)));
            else terms.add(new Term(null, null, true, word(value, negated)));
        }
        return new Filter(text.strip(), terms, job);
    }

    /** The term that matches exactly this name. */
    public static String term(Field field, String name) {
        return field.key() + ":" + (name.matches("[^\\s\\h]*") ? name : '"' + name + '"');
    }

    private static Field field(String key) {
        return Arrays.stream(Field.values())
                .filter(field -> field.key().equalsIgnoreCase(key))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "there is no term \"" + key + "\". Quote it to search for it as text. There are "
                                + Stream.concat(
                                                Arrays.stream(Field.values()).map(Field::key),
                                                Measure.ALL.stream().map(Measure::key))
                                        .collect(joining(", "))));
    }

    private static Predicate<Subject> word(String word, boolean negated) {
        String lower = word.toLowerCase(Locale.ROOT);
        return subject -> {
            for (String text : subject.texts())
                if (text.toLowerCase(Locale.ROOT).contains(lower)) return !negated;
            return negated;
        };
    }

    private static Predicate<Subject> name(Field field, String value, boolean negated) {
        List<String[]> choices = Arrays.stream(value.split(",", -1))
                .map(choice -> choice.split("\\*", -1))
                .toList();
        return subject -> {
            List<String> names = subject.names(field);
            if (names == null) return false;
            for (String name : names) for (String[] parts : choices) if (fits(name, parts)) return !negated;
            return negated;
        };
    }

    /** @param parts the pattern, split at each "*" */
    private static boolean fits(String name, String[] parts) {
        if (parts.length == 1) return name.equalsIgnoreCase(parts[0]);
        if (!name.regionMatches(true, 0, parts[0], 0, parts[0].length())) return false;
        int at = parts[0].length();
        for (int i = 1; i < parts.length - 1; i++) {
            at = find(name, parts[i], at);
            if (at < 0) return false;
            at += parts[i].length();
        }
        String end = parts[parts.length - 1];
        return name.length() - end.length() >= at
                && name.regionMatches(true, name.length() - end.length(), end, 0, end.length());
    }

    private static int find(String text, String part, int from) {
        return text.toLowerCase(Locale.ROOT).indexOf(part.toLowerCase(Locale.ROOT), from);
    }

    private static final Pattern TIME = Pattern.compile("(\\d{1,9})(s|m|min|h|d)");

    private static Predicate<Subject> amount(Measure measure, String comparison, String value, boolean negated) {
        boolean percent = value.matches("\\d{1,6}(\\.\\d+)?%");
        boolean sized = measure.unit() == Figure.Unit.BYTES;
        Long size = sized && !percent ? SizeInput.parse(value) : null;
        if (sized && !percent && size == null)
            throw new BadInputException("\"" + value + "\" is neither a share, such as 90%, nor a size, such as 2G");
        Matcher time = TIME.matcher(value.toLowerCase(Locale.ROOT));
        if (measure.unit() == Figure.Unit.SECONDS_LEFT) {
            if (!time.matches()) throw new BadInputException("\"" + value + "\" is not a time, such as 30m or 2h");
            size = Long.parseLong(time.group(1))
                    * switch (time.group(2).charAt(0)) {
                        case 's' -> 1;
                        case 'm' -> 60;
                        case 'h' -> 3600;
                        default -> 86_400;
                    };
        } else if (!sized && !value.matches("\\d{1,18}(\\.\\d+)?%?"))
            throw new BadInputException("\"" + value + "\" is not a number");
        boolean cores = measure.unit() == Figure.Unit.CENTICORES;
        double bound = size != null ? size : Double.parseDouble(value.replace("%", "")) * (cores && !percent ? 100 : 1);
        int side = comparison.startsWith(">") ? 1 : -1;
        boolean orEqual = comparison.endsWith("=");
        return subject -> {
            Long amount = subject.amount(measure);
            Long whole = (sized || cores) && percent ? subject.whole(measure) : (Long) 100L;
            if (amount == null || whole == null) return false;
            int order = Double.compare(amount * 100.0, bound * whole);
            return negated != (order == side || (orEqual && order == 0));
        };
    }

    public boolean matches(Subject subject) {
        for (Term term : terms) if (!term.test().test(subject)) return false;
        return true;
    }

    /** Whether the node itself or one of its findings matches. Runs are not considered. */
    public boolean matchesNode(NodeState node) {
        return matches(new Subjects.OfNode(node))
                || node.roster().findings().stream()
                        .anyMatch(finding ->
                                (finding.severity() != Severity.ADVICE || asks(Field.KIND) || asks(Field.SEVERITY))
                                        && matches(new Subjects.OfFinding(node.name(), node, finding)));
    }

    private boolean asks(Field field) {
        return terms.stream().anyMatch(term -> term.field() == field);
    }

    public List<RunSummary> runs(NodeState node) {
        List<RunSummary> runs = new ArrayList<>();
        for (RunSummary run : node.roster().runs().values()) if (matches(new Subjects.OfRun(node, run))) runs.add(run);
        return runs;
    }

    /** Whether the node, or one of its findings or runs, matches. */
    public boolean shows(NodeState node) {
        return matchesNode(node) || !runs(node).isEmpty();
    }

    /** This filter without the terms that do not apply to incidents. An incident has only a job id, not a GlobalJobId. */
    public Filter forIncidents() {
        Filter byId = job == null || !job.contains("#") ? this : parse(text.replace(job, Runs.jobId(job)));
        return new Filter(text, byId.terms.stream().filter(Term::ofIncidents).toList(), job);
    }

    /** Whether every term is about nodes, and none about jobs. */
    public boolean ofNodesAlone() {
        return terms.stream()
                .allMatch(term -> term.field() != null && term.field().ofNodes());
    }

    public boolean asks(Figure figure) {
        return terms.stream()
                .anyMatch(term -> term.measure() != null && term.measure().key().equals(figure.key()));
    }

    public boolean isEmpty() {
        return terms.isEmpty();
    }

    /** The single job that the filter names, by id or GlobalJobId. */
    public Optional<String> job() {
        return Optional.ofNullable(job);
    }

    public String text() {
        return text;
    }
}
