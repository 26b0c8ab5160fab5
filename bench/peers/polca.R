# poLCA's Bernoulli mixture of passes (over half marks), the best of three starts, fitted to all of DATA/marks.csv.
# usage: Rscript polca.R DATA CLASSES   Prints a CSV of one row: the log likelihood and the time.
suppressMessages(library(poLCA))
args <- commandArgs(TRUE)
marks <- read.csv(file.path(args[1], "marks.csv"), row.names = "student", check.names = FALSE)
passed <- as.data.frame(sweep(as.matrix(marks), 2, apply(marks, 2, max, na.rm = TRUE) / 2, ">") + 1)
names(passed) <- paste0("q", seq_along(passed))
model <- as.formula(paste0("cbind(", paste(names(passed), collapse = ","), ") ~ 1"))
set.seed(1)
time <- system.time(
  fit <- poLCA(model, passed, nclass = as.integer(args[2]), nrep = 3, tol = 1e-3, maxiter = 3000, na.rm = FALSE, calc.se = FALSE, verbose = FALSE)
)
write.csv(data.frame(logLikelihood = fit$llik, cpuSeconds = sum(time[1:2])), row.names = FALSE)
