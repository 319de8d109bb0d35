"""`dnlg examples`: picks the rows to write texts for, has them drafted if asked, and saves them."""
