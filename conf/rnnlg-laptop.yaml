# RNNLG's laptop domain (Wen et al.). Put the corpus under corpora/, or give its files with --set.
data: corpora/rnnlg/laptop/train.json*
references: corpora/rnnlg/laptop/test.json*
support: common
protocol: rnnlg
top: 5
model: runs/laptop/model
out: runs/laptop/out
