# mirt's generalised partial credit model, fitted to all of DATA/marks.csv.
# usage: Rscript mirt.R DATA   Prints a CSV of each marked student's EAP ability and its standard error, with the whole job's time.
suppressMessages(library(mirt))
marks <- read.csv(file.path(commandArgs(TRUE)[1], "marks.csv"), row.names = "student", check.names = FALSE)
marks <- marks[rowSums(!is.na(marks)) > 0, ]
time <- system.time({
  irt <- suppressMessages(mirt(marks, 1, itemtype = "gpcm", verbose = FALSE))
  ability <- fscores(irt, method = "EAP", full.scores.SE = TRUE)
})
write.csv(data.frame(student = rownames(marks), ability = ability[, 1], se = ability[, 2], cpuSeconds = sum(time[1:2])), row.names = FALSE)
