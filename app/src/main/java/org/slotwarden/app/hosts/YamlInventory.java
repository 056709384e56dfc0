package org.slotwarden.app.hosts;

import java.io.StringReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** An Ansible inventory in YAML, or ClusterShell's groups. Builds only the node tree, so YAML tags cannot create objects. */
final class YamlInventory {
    private static final Set<String> GROUP_KEYS = Set.of("hosts", "children", "vars");
    private static final Pattern LOGIN = Pattern.compile("ansible_(?:ssh_)?(host|user|port)");
    private static final String UNKNOWN = "this YAML is neither an Ansible inventory nor a file of ClusterShell groups";
    private static final int MAX_GROUPS = 100_000;
    private static final int MAX_DEPTH = 30;

    private final Lines lines;
    private int groups;
    private boolean anyNumbered;

    private YamlInventory(Lines lines) {
        this.lines = lines;
    }

    static boolean is(List<String> text) {
        return text.stream()
                .map(Lines::withoutComment)
                .filter(line -> !line.isEmpty())
                .limit(1)
                .anyMatch(line -> line.matches("---.*|%YAML.*|- .*|[\"']?[\\w.-]+[\"']? *:( *[{&].*)?"));
    }

    static void read(String text, Lines lines) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(text.length() + 1);
        options.setMergeOnCompose(true);
        Node root;
        try {
            root = new Yaml(options).compose(new StringReader(text));
        } catch (YAMLException e) {
            throw e instanceof MarkedYAMLException marked && marked.getProblemMark() != null
                    ? lines.error(marked.getProblemMark().getLine() + 1L, "not valid YAML: " + marked.getProblem())
                    : lines.error(1, "not valid YAML: " + Causes.of(e));
        }
        if (root != null) new YamlInventory(lines).read(root);
    }

    private void read(Node root) {
        List<NodeTuple> top = entries(root);
        boolean ansible = top.stream()
                .flatMap(group -> entries(group.getValueNode()).stream())
                .anyMatch(part ->
                        GROUP_KEYS.contains(text(part.getKeyNode())) && part.getValueNode() instanceof MappingNode);
        Map<String, String> everywhere = new HashMap<>();
        for (NodeTuple entry : top)
            if (ansible && text(entry.getKeyNode()).equals("all")) everywhere.putAll(variables(entry.getValueNode()));
        for (NodeTuple entry : top) {
            if (ansible) group(entry, everywhere, 0);
            else
                entries(entry.getValueNode()).forEach(group -> nodeSet(text(group.getKeyNode()), group.getValueNode()));
        }
        // Any settings file has the shape of ClusterShell's groups, so require a name that looks like a host.
        if (!ansible && !anyNumbered) throw error(root, UNKNOWN);
    }

    private void group(NodeTuple group, Map<String, String> inherited, int depth) {
        if (++groups > MAX_GROUPS || depth > MAX_DEPTH)
            throw error(group.getKeyNode(), "it has too many groups within groups");
        Map<String, String> login = new HashMap<>(inherited);
        login.putAll(variables(group.getValueNode()));
        for (NodeTuple part : entries(group.getValueNode())) {
            switch (text(part.getKeyNode())) {
                case "children" -> entries(part.getValueNode()).forEach(child -> group(child, login, depth + 1));
                case "hosts" ->
                    entries(part.getValueNode()).forEach(host -> hosts(host, text(group.getKeyNode()), login));
                case "vars" -> {}
                default ->
                    throw error(
                            part.getKeyNode(),
                            "a group has hosts, children and vars, and not " + Lines.quoted(text(part.getKeyNode())));
            }
        }
    }

    private void hosts(NodeTuple host, String group, Map<String, String> inherited) {
        Map<String, String> login = new HashMap<>(inherited);
        login.putAll(login(host.getValueNode()));
        String pattern = text(host.getKeyNode());
        lines.at(
                line(host.getKeyNode()),
                () -> Ranges.expand(pattern)
                        .forEach(name -> lines.add(
                                Listed.parse(name, Listed.groupOrNone(group)).with(login))));
    }

    private Map<String, String> variables(Node group) {
        Map<String, String> login = new HashMap<>();
        for (NodeTuple part : entries(group))
            if (text(part.getKeyNode()).equals("vars")) login.putAll(login(part.getValueNode()));
        return login;
    }

    /** Skips template and vault values, which cannot be evaluated here. */
    private Map<String, String> login(Node variables) {
        Map<String, String> login = new HashMap<>();
        for (NodeTuple variable : entries(variables)) {
            Matcher key = LOGIN.matcher(text(variable.getKeyNode()));
            if (key.matches()
                    && variable.getValueNode() instanceof ScalarNode value
                    && value.getValue().matches("[^\\s{$]+")) login.put(key.group(1), value.getValue());
        }
        return login;
    }

    /** Skips references to other groups, whose hosts are listed under those groups. */
    private void nodeSet(String group, Node members) {
        for (Node member : members instanceof SequenceNode list ? list.getValue() : List.of(members)) {
            for (String word : Ranges.words(text(member).replace('\n', ' '))) {
                if (word.startsWith("@")) continue;
                if (word.matches(".*[!&^].*"))
                    throw error(
                            member,
                            Lines.quoted(word) + " needs ClusterShell to work it out; use the output of nodeset -e");
                anyNumbered |= !PlainList.isWord(word);
                if (!member.getTag().equals(Tag.STR)) throw error(member, UNKNOWN);
                lines.at(line(member), () -> lines.addAll(word, Listed.groupOrNone(group)));
            }
        }
    }

    private List<NodeTuple> entries(Node node) {
        if (node instanceof MappingNode mapping) return mapping.getValue();
        if (node.getTag().equals(Tag.NULL)) return List.of();
        throw error(node, UNKNOWN);
    }

    private String text(Node node) {
        if (node instanceof ScalarNode scalar) return scalar.getTag().equals(Tag.NULL) ? "" : scalar.getValue();
        throw error(node, UNKNOWN);
    }

    private static long line(Node node) {
        return node.getStartMark().getLine() + 1L;
    }

    private BadInputException error(Node node, String message) {
        return lines.error(line(node), message);
    }
}
