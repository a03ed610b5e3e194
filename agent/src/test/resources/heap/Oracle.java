import java.io.File;
import org.netbeans.lib.profiler.heap.Heap;
import org.netbeans.lib.profiler.heap.HeapFactory;
import org.netbeans.lib.profiler.heap.Instance;

/** Prints what NetBeans' heap library finds that some static fields retain in a heap dump. */
public class Oracle {
  public static void main(String[] arguments) throws Exception {
    Heap heap = HeapFactory.createHeap(new File(arguments[0]));
    for (int at = 1; at < arguments.length; at++) {
      int dot = arguments[at].lastIndexOf('.');
      Object value =
          heap.getJavaClassByName(arguments[at].substring(0, dot))
              .getValueOfStaticField(arguments[at].substring(dot + 1));
      System.out.println(arguments[at] + " " + ((Instance) value).getRetainedSize());
    }
  }
}
