# RNNLG's hotel domain (Wen et al.). Put the corpus under corpora/, or give its files with --set.
data: corpora/rnnlg/hotel/train.json*
references: corpora/rnnlg/hotel/test.json*
support: common
protocol: rnnlg
top: 5
model: runs/hotel/model
out: runs/hotel/out
