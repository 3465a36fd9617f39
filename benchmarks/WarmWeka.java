import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import weka.classifiers.Classifier;
import weka.core.Instances;

/**
 * Fits Weka's learners on request in one JVM, so that they are timed warm.
 *
 * A request is a line: learner, training file and test file, with tabs between. The reply
 * is the fit's seconds, a line of predicted label indices, the model, and a line "END".
 */
public class WarmWeka {
    static Instances read(String path) throws Exception {
        try (BufferedReader file = new BufferedReader(new FileReader(path))) {
            Instances rows = new Instances(file);
            rows.setClassIndex(rows.numAttributes() - 1);
            return rows;
        }
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = requests.readLine()) != null; ) {
            String[] request = line.split("\t");
            Instances train = read(request[1]), test = read(request[2]);
            Classifier learner = (Classifier) Class
                .forName("weka.classifiers.rules." + request[0]).getConstructor().newInstance();
            long start = System.nanoTime();
            learner.buildClassifier(train);
            System.out.println((System.nanoTime() - start) / 1e9);
            StringBuilder answers = new StringBuilder();
            for (int row = 0; row < test.numInstances(); row++) {
                answers.append((int) learner.classifyInstance(test.instance(row))).append(' ');
            }
            System.out.println(answers + "\n" + learner + "\nEND");
        }
    }
}
