SELECT format_number(1234567.891D, 2), format_number(0.5D, 0), format_number(1.5D, 0), format_number(0.125D, 2), format_number(0.15D, 1), format_number(-0.001D, 2), format_number(999.999D, 2), format_number(12, 0), format_number(NULL, 1);
----
1,234,567.89	0	2	0.12	0.1	-0.00	1,000.00	12	NULL

SELECT format_number(0.5D, '#.##'), format_number(0.5D, '#.00'), format_number(5, '000'), format_number(-1234.5D, '$#,##0.00;($#)'), format_number(12345D, '0.00E0'), format_number(0.00012D, '##0.#E00'), format_number(1234567, '#,####');
----
0.5	.50	005	($1,234.50)	1.23E4	120E-06	123,4567

SELECT format_number(1, -1);
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments 'format_number': the number of places must be at least 0

SELECT format_number('1', 1);
----
FAILED: SemanticException [Error 10016]: Line 1:7 Argument type mismatch 'format_number': argument 1 of format_number must be a number, got string

SELECT printf('%5d|%-5d|%05d|%+d|%,d|%(d|%x|%X|%o|%#x', 1, 2, -3, 4, 1234567, -5, -1, 255, 8, 255L);
----
    1|2    |-0003|+4|1,234,567|(5)|ffffffff|FF|10|0xff

SELECT printf('%.2f|%8.3f|%.0f|%e|%.1E|%g|%g|%a|%f', 0.125D, -1.5D, 2.5D, 99999.999D, 0D, 0.00001234D, 100D, 3D, CAST('NaN' AS double));
----
0.13|  -1.500|3|1.000000e+05|0.0E+00|1.23400e-05|100.000|0x1.8p1|NaN

SELECT printf('%2$s %1$s %<S|%.2s|%4s|%b %b|%c|%d|%%', 'a', 'b', NULL, 'x', 233, NULL), printf(NULL, 1);
----
b a A|a|   b|false true|é|null|%	NULL

SELECT printf('%.2f %s', 1.005, 1.50);
----
1.01 1.5

SELECT printf('%d', 'a');
----
FAILED: Execution Error, return code 1. printf: %d does not take this string

SELECT printf('%s %s', 'a');
----
FAILED: Execution Error, return code 1. printf: %s has no argument

SELECT printf('%q', 1);
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments 'printf': the format '%q' has an unknown or unfinished conversion

SELECT printf('%s %.1f', 100BD, 0.25);
----
100.0 0.3

SET hive.local.time.zone=Asia/Tokyo;
SELECT printf('%tF %<tT.%<tN %<tz|%<tc|%<tr %<tp|%<TB %<te, %<tC%<ty|%<5ta|%<ts %<tQ', 1583024523456L), printf('%tD %tR', DATE '2020-03-01', TIMESTAMP '2020-03-01 13:02:03');
----
2020-03-01 10:02:03.456000000 +0900|Sun Mar 01 10:02:03 JST 2020|10:02:03 AM am|MARCH 1, 2020|  Sun|1583024523 1583024523456	03/01/20 13:02

SELECT printf('%tF', 'a');
----
FAILED: Execution Error, return code 1. printf: %tF does not take this string

SELECT printf('%tq', 1L);
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments 'printf': the format '%tq' has an unknown or unfinished conversion
