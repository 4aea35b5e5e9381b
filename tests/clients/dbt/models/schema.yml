version: 2
models:
  - name: customers
    columns:
      - name: customer
        data_tests: [unique, not_null]
  - name: ledger
    columns:
      - name: id
        data_tests: [unique]
      - name: customer
        data_tests:
          - relationships:
              arguments: { to: "ref('customers')", field: customer }
