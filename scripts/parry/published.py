"""The metrics in Parry's dissertation, by our names for the rows. Tables 1 and 2 are Hill et al.'s.

Each is a median rank, then accuracy at 10 and 100. Hill's ranks start at 0.
"""

TABLE_1 = {  # seen, unseen, descriptions
    "add": ("", "923 .04/.16", "339 .07/.30"),
    "mult": ("", "1000 .00/.00", "1000 .00/.00"),
    "LSTM cosine": ("12 .48/.73", "22 .41/.70", "69 .28/.54"),
    "LSTM GloVe cosine": ("19 .44/.70", "19 .44/.69", "26 .38/.66"),
    "LSTM rank": ("18 .45/.67", "24 .43/.69", "25 .34/.66"),
    "LSTM GloVe rank": ("54 .32/.56", "33 .36/.65", "30 .33/.69"),
    "BoW cosine": ("22 .44/.65", "19 .43/.69", "50 .34/.60"),
    "BoW GloVe cosine": ("15 .46/.71", "14 .46/.71", "28 .36/.66"),
    "BoW rank": ("17 .45/.68", "22 .42/.70", "32 .35/.69"),
    "BoW GloVe rank": ("55 .32/.56", "36 .35/.66", "38 .33/.72"),
}
TABLE_2 = {  # long, short and one-word clues
    "add": ("42 .31/.63", "11 .50/.78", "2 .79/.90"),
    "LSTM cosine": ("15 .43/.69", "22 .39/.67", "72 .31/.52"),
    "LSTM GloVe cosine": ("4 .61/.82", "7 .56/.79", "12 .48/.72"),
    "LSTM rank": ("6 .58/.84", "10 .51/.73", "12 .48/.69"),
    "LSTM GloVe rank": ("3 .62/.80", "8 .57/.78", "12 .48/.69"),
    "BoW cosine": ("4 .60/.82", "7 .56/.78", "12 .45/.72"),
    "BoW GloVe cosine": ("4 .60/.83", "7 .54/.80", "3 .59/.79"),
    "BoW rank": ("5 .62/.87", "8 .58/.83", "8 .55/.79"),
    "BoW GloVe rank": ("5 .60/.86", "8 .56/.83", "4 .55/.83"),
}
TABLE_5 = {  # descriptions, crosswords
    "Mean cosine (definitions)": ("72.5 .24/.53", "304.5 .22/.34"),
    "Mean rank (definitions)": ("243 .13/.40", "743 .07/.24"),
    "Mean BPE cosine (definitions)": ("61 .30/.56", "474 .15/.32"),
    "Mean BPE rank (definitions)": ("191.5 .11/.38", "750.5 .08/.24"),
    "Mean cosine (full)": ("55 .31/.59", "50.5 .36/.56"),
    "Mean rank (full)": ("90 .17/.53", "98 .24/.51"),
    "Mean BPE cosine (full)": ("53 .34/.57", "65.5 .30/.55"),
    "Mean BPE rank (full)": ("70.5 .22/.55", "82.5 .24/.53"),
}
TABLE_6 = {  # medians: Guardian long and short, NYT long and short
    "Mean cosine (definitions)": ("121.5", "140.5", "763", "531.5"),
    "Mean rank (definitions)": ("260.5", "349.5", "1069", "1169.5"),
    "Mean BPE cosine (definitions)": ("178", "211", "1280.5", "649"),
    "Mean BPE rank (definitions)": ("247.5", "669.5", "1601.5", "1149"),
    "Mean cosine (full)": ("14.5", "6.5", "270", "109.5"),
    "Mean rank (full)": ("44.5", "20.5", "389.5", "233"),
    "Mean BPE cosine (full)": ("19", "11", "414", "110.5"),
    "Mean BPE rank (full)": ("24.5", "40.5", "247.5", "129.5"),
}
TABLE_7 = {  # medians: descriptions, crosswords
    "LSTM cosine": ("106.5", ""),
    "Mean cosine (definitions)": ("72.5", "304.5"),
    "BiLSTM cosine": ("69.5", "380"),
}
