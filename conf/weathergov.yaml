# WeatherGov (Liang et al.), in a flattened and reshuffled re-release.
# Get it with `dnlg datasets fetch weathergov`, or give its files with --set.
data: corpora/weathergov/train/train.combined*
texts: corpora/weathergov/train/summaries.txt*
references: corpora/weathergov/test/test.combined*
reference_texts: corpora/weathergov/test/test.tgt*
support: common
protocol: weathergov
model: runs/weathergov/model
out: runs/weathergov/out
