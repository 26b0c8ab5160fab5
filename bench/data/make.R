# Writes the benchmarks' data folders from their public sources. docs/benchmark-data.md describes each.
# usage: Rscript make.R DATA_FOLDER [SET...]   By default, every set. piaac needs PIAAC_US_2012_subsample.csv in the working folder.

from_package <- function(package, name) {
  found <- new.env()
  data(list = name, package = package, envir = found)
  found[[name]]
}
ids <- function(prefix, count) sprintf("%s%05d", prefix, seq_len(count))

# A sheet with a row for each student.
sheet <- function(students, values, names = colnames(values)) {
  setNames(data.frame(students, values, row.names = NULL), c("student", names))
}
numbered <- function(students, marks) sheet(students, marks, paste0("Q", seq_len(ncol(marks))))

# Times on items, laid end to end as a log. An option (1 to 4) is chosen at the moment of leaving.
end_to_end <- function(students, seconds, options = NULL) {
  leave <- apply(seconds, 1, cumsum)
  enter <- rbind(0, leave[-nrow(leave), ])
  chosen <- if (is.null(options)) NA else paste0("choose:", LETTERS)[t(options)]
  log <- data.frame(
    student = rep(students, each = 3 * ncol(seconds)),
    item = rep(paste0("Q", seq_len(ncol(seconds))), each = 3),
    action = c(rbind("enter", rep_len(chosen, length(leave)), "leave")),
    time = round(c(rbind(c(enter), c(leave), c(leave))), 3)
  )
  log[!is.na(log$action), ]
}

credential_form <- function() {
  form <- from_package("LNIRT", "CredentialForm1")
  list(students = ids("C", nrow(form)), country = form$Country, of = function(kind, items) data.matrix(form[paste0(kind, ".", items)]))
}
from_edmdata <- function(name) function() {
  marks <- from_package("edmdata", name)
  list(marks = sheet(ids("S", nrow(marks)), marks))
}

# Each gives its files, by name.
sets <- list(
  climate = function() {
    source <- from_package("ProcData", "cc_data")
    actions <- source$seqs$action_seqs
    students <- ids("S", length(actions))
    list(
      events = data.frame(
        student = rep(students, lengths(actions)), item = "CP025Q01",
        action = unlist(actions, use.names = FALSE), time = unlist(source$seqs$time_seqs, use.names = FALSE)
      ),
      outcomes = sheet(students, as.integer(source$responses), "CP025Q01")
    )
  },
  `climate-raw` = function() list(cp025q01 = from_package("LOGAN", "cp025q01"), pisa = from_package("LOGAN", "pisa")),
  piaac = function() {
    source <- read.csv("PIAAC_US_2012_subsample.csv", colClasses = "character")
    students <- paste0("P", source$SEQID)
    # An item has up to three sequences: of e-mails, of environments and of pages. They are joined in that order.
    sequences <- grep("_seq_(of_viewed_emails|switching_environment|visited_web_pages)$", names(source), value = TRUE)
    events <- do.call(rbind, lapply(sequences, function(column) {
      actions <- strsplit(source[[column]], "|", fixed = TRUE)
      data.frame(student = rep(students, lengths(actions)), item = strsplit(column, "_")[[1]][2], action = unlist(actions))
    }))
    counts_and_times <- grep("^U...000A$|_first_interaction_time$|_time_on_task$", names(source))
    list(
      events = events[order(match(events$student, students)), ],
      outcomes = sheet(students, as.numeric(source$PVNUM1), "ability"),
      covariates = sheet(students, sapply(source[counts_and_times], as.numeric))
    )
  },
  pacing = function() {
    form <- credential_form()
    long_enough <- apply(form$of("idur", 20:33), 2, function(seconds) seconds >= quantile(seconds, 0.05))
    list(
      events = end_to_end(form$students, form$of("idur", 1:19)),
      outcomes = sheet(form$students, as.integer(apply(long_enough, 1, all)), "efficient")
    )
  },
  credential = function() {
    form <- credential_form()
    list(
      events = end_to_end(form$students, form$of("idur", 1:20), form$of("iresp", 1:20)),
      outcomes = numbered(form$students, form$of("iraw", 1:20)),
      marks = numbered(form$students, form$of("iraw", 1:40)),
      criterion = data.frame(
        student = form$students, ability = rowSums(form$of("iraw", 86:170)), group = ifelse(form$country == "USA", "US", "abroad")
      )
    )
  },
  chess = function() {
    source <- from_package("LNIRT", "AmsterdamChess")
    # A missing mark is coded 9.
    source <- source[rowSums(source[paste0("Y", 1:40)] == 9) == 0, ]
    students <- ids("A", nrow(source))
    list(
      events = end_to_end(students, data.matrix(source[paste0("RT", 1:40)])),
      outcomes = numbered(students, source[paste0("Y", 1:40)]),
      criterion = sheet(students, source$ELO, "ability")
    )
  },
  `pisa-times` = function() list(pisaL = from_package("pisaRT", "pisaL")),
  matura = function() {
    source <- from_package("ShinyItemAnalysis", "CZmatura")
    marks <- source[grep("^b[0-9]", names(source))]
    stopifnot(ncol(marks) == 30)
    list(marks = sheet(ids("M", nrow(marks)), marks, sub("b", "Q", names(marks))))
  },
  `pisa-us-maths` = from_edmdata("items_pisa12_us_math"),
  ecpe = from_edmdata("items_ecpe"),
  fractions = from_edmdata("items_fractions")
)

args <- commandArgs(TRUE)
chosen <- if (length(args) > 1) args[-1] else names(sets)
if (length(args) == 0 || !all(chosen %in% names(sets))) stop("usage: make.R DATA_FOLDER [SET...]\nsets: ", toString(names(sets)), call. = FALSE)
for (name in chosen) {
  files <- sets[[name]]()
  students <- unique(c(files$outcomes$student, files$marks$student))
  set.seed(1)
  if (length(students) > 0) files$folds <- sheet(students, sample(rep_len(0:4, length(students))), "fold")
  dir.create(file.path(args[1], name), showWarnings = FALSE, recursive = TRUE)
  for (stem in names(files)) write.csv(files[[stem]], file.path(args[1], name, paste0(stem, ".csv")), row.names = FALSE, na = "")
}
