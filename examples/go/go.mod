module fill

go 1.21
