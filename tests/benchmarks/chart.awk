# Draws the first table of the performance page: for each row, how many times faster ndsafe is than each peer.
# Usage: awk -f tests/benchmarks/chart.awk docs/performance.md > docs/performance.svg

function time_in(cell) {
    gsub(/[^0-9.]/, "", cell)
    return cell + 0
}

function x_of(ratio) {
    return 330 + 125 * log(ratio) / log(2)
}

function label(x, y, anchor, words) {
    printf "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, words
}

function dot(x, y, peer) {
    printf "<circle cx=\"%d\" cy=\"%d\" r=\"5\" fill=\"%s\" fill-opacity=\"0.85\"/>\n", x, y, colour[peer]
}

BEGIN {
    FS = "|"
    colour[5] = "#0072b2"
    colour[6] = "#999999"
    colour[7] = "#d55e00"
}

/^\|/ && !ended { table[++rows] = $0 }
!/^\|/ && rows { ended = 1 }

END {
    bottom = 20 * rows + 10
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"700\" height=\"%d\" font-family=\"sans-serif\" font-size=\"12\">\n", bottom + 45
    print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
    for (ratio = 1; ratio <= 4; ++ratio) {
        printf "<path d=\"M%d 35V%d\" stroke=\"%s\"/>\n", x_of(ratio), bottom, ratio == 1 ? "black" : "#dddddd"
        label(x_of(ratio), bottom + 15, "middle", ratio "×")
    }
    label(x_of(2), bottom + 35, "middle", "the peer's time over ndsafe's")

    split(table[1], cells)
    for (peer = 5; peer <= 7; ++peer) {
        dot(125 * peer - 300, 16, peer)
        label(125 * peer - 290, 20, "start", cells[peer])
    }
    for (row = 3; row <= rows; ++row) {
        split(table[row], cells)
        label(260, 20 * row - 8, "end", cells[2])
        for (peer = 5; peer <= 7; ++peer)
            if (time_in(cells[peer]) > 0) dot(x_of(time_in(cells[peer]) / time_in(cells[3])), 20 * row - 12, peer)
    }
    print "</svg>"
}
