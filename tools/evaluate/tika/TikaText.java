import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Scanner;
import org.apache.tika.extractor.EmbeddedDocumentExtractor;
import org.apache.tika.extractor.ParsingEmbeddedDocumentExtractor;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.parser.AutoDetectParser;
import org.apache.tika.parser.ParseContext;
import org.apache.tika.parser.Parser;
import org.apache.tika.parser.ocr.TesseractOCRConfig;
import org.apache.tika.sax.BodyContentHandler;

/**
 * Reads lines of a file's path, a tab and another path. Writes the file's text there, embedded files included, and
 * prints a line. Given the argument `ocr`, it runs the `tesseract` on the PATH, as Tika does by default.
 */
public class TikaText {
  public static void main(String[] args) throws Exception {
    var parser = new AutoDetectParser();
    var ocr = new TesseractOCRConfig();
    ocr.setSkipOcr(args.length == 0);
    for (var lines = new Scanner(System.in); lines.hasNextLine(); System.out.println("done")) {
      String[] paths = lines.nextLine().split("\t");
      var context = new ParseContext();
      context.set(TesseractOCRConfig.class, ocr);
      var embedded = new ParsingEmbeddedDocumentExtractor(context);
      embedded.setWriteFileNameToContent(false);
      context.set(Parser.class, parser);
      context.set(EmbeddedDocumentExtractor.class, embedded);
      Path text = Path.of(paths[1]);
      try (InputStream in = Files.newInputStream(Path.of(paths[0])); Writer out = Files.newBufferedWriter(text)) {
        parser.parse(in, new BodyContentHandler(out), new Metadata(), context);
      } catch (Exception unreadable) {
        Files.deleteIfExists(text);
      }
    }
  }
}
