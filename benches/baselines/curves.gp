# The textbook loss curves and their gradients in gnuplot: gnuplot -c curves.gp OUTPUT
set terminal pngcairo size 1600,1200 font ",20" linewidth 3
set output ARG1
set samples 601
set xrange [-3:3]
set xlabel "Actual − predicted"
set grid
set multiplot layout 1,2 title "What a miss costs under five metrics"
set ylabel "Error"
set yrange [0:3.5]
plot x**2 title "MSE", abs(x) dt 2 title "MAE", \
    (abs(x) < 1 ? x**2 / 2 : abs(x) - 0.5) dt 3 title "Huber", \
    log(cosh(x)) dt 4 title "Log-cosh", (x > 0 ? 0.9 * x : -0.1 * x) dt 5 title "Pinball"
set ylabel "Gradient"
set yrange [-1.5:1.5]
plot -2 * x title "MSE", -sgn(x) dt 2 title "MAE", (abs(x) < 1 ? -x : -sgn(x)) dt 3 title "Huber", \
    -tanh(x) dt 4 title "Log-cosh", (x > 0 ? -0.9 : 0.1) dt 5 title "Pinball"
unset multiplot
