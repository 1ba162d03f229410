import java.io.File;
import java.util.Arrays;
import javax.tools.ToolProvider;

/** Compiles the sources in a directory, and says so. */
final class Compile {
    public static void main(String[] arguments) {
        var sources = Arrays.stream(new File(arguments[0]).listFiles()).map(File::getPath);
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, sources.toArray(String[]::new)) != 0) {
            System.exit(1);
        }
        System.out.println("compiled");
    }
}
