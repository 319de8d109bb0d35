# The paper's method alone, with none of the additions, on E2E. It does not check that its texts are faithful.
# Put the corpus under corpora/, or give its files with --set.
method: paper
data: corpora/e2e/trainset.csv*
input: corpora/e2e/testset.csv
references: corpora/e2e/testset_w_refs.csv*
support: common
protocol: e2e
model: runs/paper/model
out: runs/paper/out
