# ATIS as records (Konstas and Lapata). Get it with `dnlg datasets fetch atis`, or give its files with --set.
data: corpora/atis/atis5000.sents.full*
references: corpora/atis/atis-test.txt*
support: common
protocol: atis
model: runs/atis/model
out: runs/atis/out
