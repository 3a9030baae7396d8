# The benchmark's figures in base R, on its fastest PNG device: figure.R KIND POINTS OUTPUT
arguments <- commandArgs(trailingOnly = TRUE)
values <- seq(0, 15, length.out = as.integer(arguments[2]))
error <- abs(outer(log1p(values), log1p(values), "-"))
ragg::agg_png(arguments[3], width = 1600, height = 1200, res = 200)
switch(arguments[1],
  heatmap = image(values, values, error, col = hcl.colors(256), useRaster = TRUE, asp = 1,
                  main = "RMSLE", xlab = "Actual", ylab = "Predicted"),
  contour = filled.contour(values, values, error, nlevels = 11, color.palette = hcl.colors,
                           main = "RMSLE", xlab = "Actual", ylab = "Predicted",
                           plot.axes = { axis(1); axis(2); contour(values, values, error, add = TRUE) }),
  surface = persp(values, values, error, theta = 142, phi = 26, ticktype = "detailed", lwd = 0.2,
                  col = hcl.colors(12)[cut(error[-1, -1], 12)],
                  main = "RMSLE", xlab = "Actual", ylab = "Predicted", zlab = "Error"))
invisible(dev.off())
