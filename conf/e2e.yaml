# The E2E challenge (Novikova et al.). Put the corpus under corpora/, or give its files with --set.
data: corpora/e2e/trainset.csv*
input: corpora/e2e/testset.csv
references: corpora/e2e/testset_w_refs.csv*
support: common
protocol: e2e
model: runs/e2e/model
out: runs/e2e/out
