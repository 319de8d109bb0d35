# RNNLG's tv domain (Wen et al.). Put the corpus under corpora/, or give its files with --set.
data: corpora/rnnlg/tv/train.json*
references: corpora/rnnlg/tv/test.json*
support: common
protocol: rnnlg
top: 5
model: runs/tv/model
out: runs/tv/out
