package org.slotwarden.app.cli;

import java.nio.file.Path;
import java.util.Map;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.ssh.Prompter;
import org.slotwarden.app.ssh.UserLogin;

/** The person who runs the console. */
record Account(Map<String, String> environment) {
    String name() {
        return System.getProperty("user.name");
    }

    Path home() {
        return Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")));
    }

    AgentConnection.Route route(Prompter prompter) {
        return AgentConnection.Route.standard(new UserLogin(home(), environment, prompter));
    }
}
