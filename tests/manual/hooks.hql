CREATE TABLE orders (who STRING);
