# WebNLG+ 2020, release 3.0 (Castro Ferreira et al.). Put the corpus under corpora/, or give its files with --set.
data: corpora/webnlg2020/train
references: corpora/webnlg2020/test.xml*
support: common
protocol: plain-lc
model: runs/webnlg2020/model
out: runs/webnlg2020/out
