import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;

/** Every tenth request opens a session of 1 kB. It keeps the latest $SESSIONS of them. */
public class Sessions {
  static int requests;

  public static void main(String[] arguments) throws Exception {
    int most = Integer.parseInt(System.getenv("SESSIONS"));
    var sessions = new ArrayDeque<byte[]>();
    var server = HttpServer.create(new InetSocketAddress(Integer.parseInt(System.getenv("PORT"))), 512);
    server.createContext("/", exchange -> {
      if (++requests % 10 == 0) sessions.add(new byte[1000]);
      if (sessions.size() > most) sessions.remove();
      exchange.sendResponseHeaders(200, -1);
      exchange.close();
    });
    server.start();
  }
}
