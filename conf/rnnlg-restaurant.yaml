# RNNLG's restaurant domain (Wen et al.). Put the corpus under corpora/, or give its files with --set.
data: corpora/rnnlg/restaurant/train.json*
references: corpora/rnnlg/restaurant/test.json*
support: common
protocol: rnnlg
top: 5
model: runs/restaurant/model
out: runs/restaurant/out
