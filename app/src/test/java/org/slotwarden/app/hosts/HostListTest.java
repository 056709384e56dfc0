package org.slotwarden.app.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.app.cli.ConsoleCommand;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.protocol.text.BadInputException;

class HostListTest {
    private static final Target DEFAULTS = Target.defaults("me", 22, null, null);

    /** A tilde is a line break. */
    private static List<Listed> parse(String text) {
        return HostList.parse(text.replace('~', '\n'), "list");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "`# pool~~WN1.Example.org.  # old~wn2, wn3;wn1.example.org\twn4~; gone`|wn1.example.org wn2 wn3 wn4",
                "wn[098-100, 130].x root@r[a-b]n[9-10]:2202|wn098.x wn099.x wn100.x wn130.x ran9:2202 ran10:2202 rbn9:2202 rbn10:2202",
                "10.0.0.[1-2] [fe80::1]:23 ::1|10.0.0.1 10.0.0.2 [fe80::1]:23 [::1]",
                "wn1~server~wn2|wn1 server wn2",
                "Hostname~wn1~wn2|wn1 wn2",
                "[nodes]~wn1~[servers]~sub1|wn1 sub1",
                "[wn]~wn[01:05:2] note='a, b'~[wn:vars]~ntp=ntp1~[all:children]~wn|wn01 wn03 wn05",
                "Pool of 2026;;~;;~Name;Host name;Note~Ann; WN1 ;\"a;b~c\"~;;~Bob;wn[2-3];~# Cy;wn4;~Name;Host name;Note|wn1 wn2 wn3",
                "`#\tNode\tRAM, GB~1\twn1\t2,5~2\t\t3`|wn1",
                "`wn[1-2] compute,all~wn3 gpu,cpus=8~wn4`|wn1 wn2 wn3 wn4",
                "wn1 rack1~wn2 rack1|wn1 wn2",
                "wn1 wn2~wn3 wn4|wn1 wn2 wn3 wn4",
                "Host wn1 wn2~  User ops~  ProxyJump gate~Host *.x !a~Match host b~ Port 3~host=wn3~ Port 23|wn1 wn2 wn3:23",
                "Host wn1|wn1",
                "`127.0.0.1 localhost localhost.localdomain~::1 localhost6~# pool~10.0.0.1 wn1.x wn1 # old~10.0.0.2\twn2.x  wn2`|wn1.x wn2.x",
                "`127.0.1.1\tlaptop~10.0.0.1\twn1~fe00::0 ip6-localnet~ff02::1 ip6-allnodes~2001:db8::1 wn1`|wn1",
                "255.255.255.255 broadcasthost~fe80::1%lo0 localhost~0.0.0.0 ads.x~10.0.0.9~10.0.0.1 head|head",
                "10.0.0.1 wn1~10.0.0.2 wn2|wn1 wn2",
                "10.0.0.1 10.0.0.2~10.0.0.3 10.0.0.4|10.0.0.1 10.0.0.2 10.0.0.3 10.0.0.4",
                "`Host\tRack~wn1\ta`|wn1",
                "`Host Name,Rack~wn1,a`|wn1",
                "`roles:~  compute: 'wn[1-2]'~  gpu: [wn3, wn4]~  all: '@compute,@gpu'`|wn1 wn2 wn3 wn4",
                "`# ours~---~all:~  children:~    c:~      hosts:~        wn[01:02]:~        wn3:~  hosts:~    head:`|wn01 wn02 wn3 head",
                "sep=,~host,rack~\"wn[1,3]\",a|wn1 wn3",
                "[{\"Name\":\"slot1@wn1\",\"Machine\":\"WN1\"},{\"machine\":\"wn1\"}]~[{\"Name\":\"schedd@sub1\"}]|wn1 sub1"
            })
    void aListAsSitesKeepItGivesItsHostsOnce(String text, String hosts) {
        assertThat(parse(text)).extracting(Listed::label).containsExactly(hosts.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "wn1~-oProxyCommand=id|line 2: \"-oProxyCommand=id\" is not a host name",
                "wn1~~wn$(id)|line 3: \"wn$(id)\" is not a host name",
                "`server:~  mode: fast~  user: ops`|line 1: this YAML is neither",
                "`server:~  name: db1~  port: 80`|line 3: this YAML is neither",
                "`- hosts: all~  tasks: []`|line 1: this YAML is neither",
                "`all:~  hosts:~    wn1:~   wn2:`|line 4: not valid YAML",
                "`all: &a~  children:~    b: *a`|line 3: it has too many groups",
                "`roles:~  c: wn[1-9]!wn3`|line 2: \"wn[1-9]!wn3\" needs ClusterShell",
                "node wn1~node wn2|line 1: \"node\" may be a keyword",
                "wn1 is up~wn2 is down|line 2: \"is\" comes again and again",
                "10.0.0.1 wn1~10.0.0.2 wn2~wn3|line 3: expected an address and a host's names",
                "wn1,64|line 1: \"64\" is not a host name",
                "10.0.0.256|line 1: \"10.0.0.256\" is not a host name",
                "a..b|line 1: \"a..b\" is not a host name",
                "wn1:99999|line 1: port \"99999\"",
                "wn[9-1]|line 1: \"wn[9-1]\" has \"9-1\" where a rising range",
                "wn[1-3|line 1: \"wn[1-3\" is not a host name",
                "wn[1-999999999]|line 1: that makes more than 100,000 hosts",
                "a[1-1000]b[1-1000]|line 1: that makes more than 100,000 hosts",
                "a[1-100000]~a1~b|line 3: that makes more than 100,000 hosts",
                "[g]~wn1 ansible_host=a/b|line 2: \"a/b\" is not a host name",
                "[g]~wn1,wn2|line 2: \"wn1,wn2\" is not a host name",
                "x,host~\"a~b\",wn1~c,to be named|line 4: \"to be named\" is not a host name",
                "x,host~a,wn1~wn2|line 3: \"wn2\" ends before the column of hosts",
                "host,x~wn1,a~wn2,\"b|line 3: a quote is not closed",
                "[~{\"Machine\":\"wn1\"},~{\"Cpus\":1}]|line 3: this ad has no Machine or Name",
                "[{\"Machine\":\"wn1\"},~|line 2: not valid JSON"
            })
    void whatIsNoHostIsRefusedWithItsLine(String text, String message) {
        assertThatThrownBy(() -> parse(text))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith("list, " + message);
    }

    @Test
    void anInventoryGivesGroupsAndLogins() {
        assertThat(parse("""
                        lone
                        [gpu]
                        g1 ansible_host=10.0.0.5 ansible_port=2202
                        [rack1]
                        g1
                        wn1 ansible_user="ops" ansible_host={{ later }}
                        [pool:children]
                        gpu
                        [pool:vars]
                        ansible_user=root
                        [all:vars]
                        ansible_user = site
                        """))
                .extracting(host -> host.target(DEFAULTS))
                .containsExactly(
                        new Target("lone", "site", "lone", 22, null, null, null),
                        new Target("g1:2202", "root", "10.0.0.5", 2202, null, null, "gpu"),
                        new Target("wn1", "ops", "wn1", 22, null, null, "rack1"));
    }

    @Test
    void yamlAndGendersGiveGroupsAndLogins() {
        assertThat(
                        parse(
                                "all:~  vars: {ansible_user: site}~gpu:~  vars: {ansible_port: 2202}~  hosts:~    g1: {ansible_host: 10.0.0.5}"))
                .containsExactly(new Listed("g1", "10.0.0.5", "site", 2202, "gpu"));
        assertThat(parse("wn1 all,os=el9,compute~wn2 all"))
                .extracting(Listed::group)
                .containsExactly("compute", null);
        assertThat(HostList.parse("wn1 rack1", "/etc/genders"))
                .containsExactly(new Listed("wn1", null, null, null, "rack1"));
    }

    @Test
    void aFileWithNoHostIsTakenForAFailedExport(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("hosts.csv"), "Host,Rack\n,a\n");
        assertThatThrownBy(() -> HostList.read(file)).hasMessage(file + ": it names no host");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aSpreadsheetsFileReadsLikeACleanOne(String charset, @TempDir Path directory) throws IOException {
        Path file = Files.write(
                directory.resolve("hosts.csv"), "\ufeffHost\tRack\r\nWN1\tZürich\r\n\t\r\n".getBytes(charset));
        assertThat(HostList.read(file)).containsExactly(new Listed("wn1", null, null, null, "Zürich"));
        StringWriter out = new StringWriter();
        assertThat(ConsoleCommand.run(
                        Map.of(),
                        new PrintWriter(out),
                        new PrintWriter(new StringWriter()),
                        "hosts",
                        "list",
                        "--from",
                        file.toString()))
                .isZero();
        assertThat(out.toString().lines()).containsExactly("wn1");
    }
}
