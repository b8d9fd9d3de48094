import static support.Show.*;

import java.util.Arrays;
import org.apache.commons.math3.analysis.solvers.BrentSolver;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.fraction.BigFraction;
import org.apache.commons.math3.linear.*;
import org.apache.commons.math3.random.MersenneTwister;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.commons.math3.transform.*;

public class WithCommonsMath {
    public static void main(String[] args) {
        RealMatrix matrix = MatrixUtils.createRealMatrix(new double[][] {{4, 1, 2}, {1, 3, 0}, {2, 0, 5}});
        show(new LUDecomposition(matrix).getSolver().getInverse(), Arrays.toString(new EigenDecomposition(matrix).getRealEigenvalues()));
        MersenneTwister random = new MersenneTwister(7);
        DescriptiveStatistics sample = new DescriptiveStatistics();
        for (int i = 0; i < 500; i++) sample.addValue(random.nextGaussian());
        show(sample.getMean(), sample.getPercentile(90), sample.getKurtosis(), new NormalDistribution(random, 0, 1).cumulativeProbability(1.5));
        show(new BrentSolver().solve(100, x -> x * x * x - 2, 0, 2), new BigFraction(3, 7).pow(20).add(1));
        show(Arrays.toString(new FastFourierTransformer(DftNormalization.STANDARD).transform(new double[] {1, 2, 0, -1}, TransformType.FORWARD)));
        attempt(() -> matrix.multiply(MatrixUtils.createRealIdentityMatrix(2)));
    }
}
