# FewShotWOZ's taxi domain (Peng et al.): 40 examples. Put the corpus under corpora/, or give its files with --set.
data: corpora/fewshotwoz/taxi/train.json*
references: corpora/fewshotwoz/taxi/test.json*
support: common
protocol: plain-lc
model: runs/taxi/model
out: runs/taxi/out
