package org.slotwarden.app.ssh;

import java.util.ArrayList;
import java.util.List;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.Message;
import net.schmizz.sshj.common.SSHPacket;
import net.schmizz.sshj.transport.TransportException;
import net.schmizz.sshj.userauth.UserAuthException;
import net.schmizz.sshj.userauth.method.AbstractAuthMethod;

/** Keyboard-interactive, with each round's questions put to the operator together. */
final class ChallengeAuth extends AbstractAuthMethod {
    static final String NAME = "keyboard-interactive";
    private static final int MAX_QUESTIONS = 8;
    private static final int MAX_ROUNDS = 8;

    private final Challenges.Attempt attempt;
    private int rounds;

    ChallengeAuth(Challenges.Attempt attempt) {
        super(NAME);
        this.attempt = attempt;
    }

    @Override
    protected SSHPacket buildReq() throws UserAuthException {
        return super.buildReq().putString("").putString("");
    }

    @Override
    public void handle(Message message, SSHPacket packet) throws UserAuthException, TransportException {

        List<Prompter.Question> questions = new ArrayList<>();
        String instruction;
        try {
            instruction = (packet.readString() + "\n" + packet.readString()).strip();
            packet.readString();
            long count = packet.readUInt32();
            if (count > MAX_QUESTIONS || ++rounds > MAX_ROUNDS)
                throw new UserAuthException("the server asks too many questions");
            while (questions.size() < count)
                questions.add(new Prompter.Question(packet.readString().strip(), !packet.readBoolean()));
        } catch (Buffer.BufferException e) {
            throw new UserAuthException(e);
        }
        List<String> answers = attempt.answer(instruction, questions);
        if (answers == null) throw new UserAuthException("declined");
        SSHPacket reply = new SSHPacket(Message.USERAUTH_INFO_RESPONSE).putUInt32(answers.size());
        answers.forEach(reply::putString);
        params.getTransport().write(reply);
    }
}
