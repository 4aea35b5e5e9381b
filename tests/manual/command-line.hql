CREATE TABLE sales (day STRING, amount INT);
