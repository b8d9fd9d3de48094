import java.io.*;

/** Tries to read and to write the file that it is given, a variable, and standard input. */
public class Reaches {
    public static void main(String[] args) throws IOException {
        try (InputStream in = new FileInputStream(args[0])) {
            System.out.print(new String(in.readAllBytes()));
        } catch (FileNotFoundException refused) {
            System.out.print("unread");
        }
        try (OutputStream out = new FileOutputStream(args[0], true)) {
            out.write('!');
            System.out.print(" written");
        } catch (FileNotFoundException refused) {
            System.out.print(" unwritten");
        }
        System.out.println(" " + System.getenv("NAME") + " " + System.in.read());
    }
}
