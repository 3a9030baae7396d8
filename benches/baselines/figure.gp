# The benchmark's figures in gnuplot: gnuplot -c figure.gp KIND POINTS OUTPUT
set terminal pngcairo size 1600,1200 font ",20"
set output ARG3
set samples int(ARG2)
set isosamples int(ARG2)
set xrange [0:15]
set yrange [0:15]
set title "RMSLE"
set xlabel "Actual"
set ylabel "Predicted"
set cblabel "Error"
set palette defined (0 "#440154", 1 "#3b528b", 2 "#21918c", 3 "#5ec962", 4 "#fde725")
unset key
error(a, p) = abs(log(1 + p) - log(1 + a))
if (ARG1 eq "surface") {
    set view 64,142
    set pm3d depthorder
    splot error(x, y) with pm3d
} else {
    set view map
    set size square
    set urange [0:15]
    set vrange [0:15]
    if (ARG1 eq "contour") {
        # gnuplot's fastest filled contour is a 12-colour image under the contour lines.
        set cbrange [0:3]
        set palette maxcolors 12
        set contour base
        set cntrparam levels incremental 0.25,0.25,2.75
        splot "++" using 1:2:(error($1, $2)) with image nocontours, \
            error(x, y) with lines linecolor "black" nosurface
    } else {
        splot "++" using 1:2:(error($1, $2)) with image
    }
}
