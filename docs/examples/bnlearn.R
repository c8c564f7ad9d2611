# bnlearn's hill climbing as a solution: Rscript bnlearn.R DATA OUT SCORE
arguments <- commandArgs(trailingOnly = TRUE)
score <- arguments[3]
data <- read.csv(arguments[1], colClasses = if (score == "bic") "factor" else "numeric")
graph <- bnlearn::hc(data, score = score)
write.table(bnlearn::amat(graph), arguments[2], sep = ",", row.names = FALSE, col.names = FALSE)
