# Rel2Text (Kasner et al.): single triples of relations never seen. Put the corpus under corpora/.
# The model is that of webnlg2020.yaml, and is trained only once.
data: corpora/webnlg2020/train
references: corpora/rel2text/test.json*
support: common
protocol: plain-lc
model: runs/webnlg2020/model
out: runs/rel2text/out
