package org.slotwarden.app.fleet;

/** Names as people order them: "slot1_2" before "slot1_10", and "wn9" before "wn10". */
public final class NaturalOrder {
    private NaturalOrder() {}

    public static int compare(String a, String b) {
        int i = 0;
        int j = 0;
        while (i < a.length() && j < b.length()) {
            int digitsA = digits(a, i);
            int digitsB = digits(b, j);
            if (digitsA > 0 && digitsB > 0 && digitsA != digitsB) return digitsA - digitsB;
            int order = a.charAt(i++) - b.charAt(j++);
            if (order != 0) return order;
        }
        return a.length() - b.length();
    }

    private static int digits(String text, int from) {
        int end = from;
        while (end < text.length() && end - from < 32 && Character.isDigit(text.charAt(end))) end++;
        return end - from;
    }
}
