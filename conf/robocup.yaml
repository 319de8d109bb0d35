# RoboCup (Chen and Mooney), in the version of van der Lee et al., which has no folds.
# Get it with `dnlg datasets fetch robocup`, or give its files with --set.
data: corpora/robocup/Train_2.data*
texts: corpora/robocup/Train_2.text*
references: corpora/robocup/Test_2.data*
reference_texts: corpora/robocup/Test_2.text*
support: common
protocol: robocup
model: runs/robocup/model
out: runs/robocup/out
