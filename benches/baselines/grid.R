# Writes a million grid rows to CSV with data.table: grid.R OUTPUT
library(data.table)
setDTthreads(percent = 100)
values <- seq(0, 15, length.out = 1000)
rows <- CJ(predicted = values, actual = values)[, rmsle := abs(log1p(predicted) - log1p(actual))]
fwrite(rows[, .(actual, predicted, rmsle)], commandArgs(trailingOnly = TRUE)[1])
