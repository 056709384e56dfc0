package org.slotwarden.app.ssh;

import java.io.IOException;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.Message;
import net.schmizz.sshj.common.SSHPacket;
import net.schmizz.sshj.common.SSHRuntimeException;
import net.schmizz.sshj.transport.TransportException;
import net.schmizz.sshj.userauth.UserAuthException;
import net.schmizz.sshj.userauth.method.AbstractAuthMethod;
import org.slotwarden.protocol.text.Causes;

/** Offers one key or certificate. sshj's own methods sign an RSA certificate with SHA-1, which servers refuse. */
final class KeyAuth extends AbstractAuthMethod {
    /** Returns a signature in SSH wire format. */
    interface Signer {
        byte[] sign(byte[] data) throws IOException;
    }

    private final byte[] blob;
    private final Signer signer;

    KeyAuth(byte[] blob, Signer signer) {
        super("publickey");
        this.blob = blob;
        this.signer = signer;
    }

    static String type(byte[] blob) {
        try {
            return new Buffer.PlainBuffer(blob).readString();
        } catch (Buffer.BufferException e) {
            return "";
        }
    }

    static String algorithm(String type) {
        return type.replaceFirst("^ssh-rsa", "rsa-sha2-512");
    }

    private SSHPacket request(boolean signed) throws UserAuthException {
        return super.buildReq()
                .putBoolean(signed)
                .putString(algorithm(type(blob)))
                .putString(blob);
    }

    @Override
    protected SSHPacket buildReq() throws UserAuthException {
        return request(false);
    }

    /** The only possible message is the server's acceptance of the key, so this sends the signed request. */
    @Override
    public void handle(Message message, SSHPacket packet) throws UserAuthException, TransportException {
        SSHPacket signed = request(true);
        try {
            signed.putString(signer.sign(new Buffer.PlainBuffer()
                    .putString(params.getTransport().getSessionID())
                    .putBuffer(signed)
                    .getCompactData()));
        } catch (IOException | SSHRuntimeException e) {
            throw new UserAuthException(Causes.of(e), e);
        }
        params.getTransport().write(signed);
    }
}
