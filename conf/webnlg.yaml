# The WebNLG 2017 challenge (Gardent et al.). Get it with `dnlg datasets fetch webnlg`, or give its files with --set.
data: corpora/webnlg2017/train
references: corpora/webnlg2017/test/testdata_with_lex.xml*
support: common
protocol: webnlg2017
model: runs/webnlg/model
out: runs/webnlg/out
