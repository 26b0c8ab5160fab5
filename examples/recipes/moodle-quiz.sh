workings train --marks last-year.csv --out model
workings marks this-year.csv --model model --out report.html
workings score model --marks this-year.csv --format csv --out estimates.csv
