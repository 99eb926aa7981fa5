"""The stock report that is printed at the end of each day."""


def print_report(stock, threshold=5):
    print "Stock report"
    total = 0
    for sku, count in sorted(stock.counts.iteritems()):
        print sku, count
        total += count
    print "Total:", total

    low = stock.running_low(threshold)
    if low:
        print
        print "Reorder:", ", ".join(low)
