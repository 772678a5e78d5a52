package whiskrank.bridge.settings;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** Encrypts a connection, to a server whose certificate is trusted and names its host. */
public final class Tls {
  private final SSLSocketFactory sockets;

  private Tls(SSLSocketFactory sockets) {
    this.sockets = sockets;
  }

  static Tls trustingTheJvmsStore() {
    return new Tls((SSLSocketFactory) SSLSocketFactory.getDefault());
  }

  /** Trusts the certificates in a PEM file, and no others. */
  static Tls trusting(Path caFile) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    try (InputStream pem = Files.newInputStream(caFile)) {
      for (Certificate ca : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
        store.setCertificateEntry("ca" + store.size(), ca);
      }
    }
    if (store.size() == 0) {
      throw new CertificateException("no certificate");
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return new Tls(context.getSocketFactory());
  }

  /** Shakes hands within the socket's timeout, or closes it and throws. */
  public Socket secure(Socket plain, RedisAddress address) throws IOException {
    try {
      SSLSocket socket = (SSLSocket) sockets.createSocket(plain, address.host, address.port, true);
      SSLParameters parameters = socket.getSSLParameters();
      // Without this, Java accepts a trusted certificate for any host.
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
      socket.startHandshake();
      return socket;
    } catch (IOException | RuntimeException error) {
      plain.close();
      throw error;
    }
  }
}
