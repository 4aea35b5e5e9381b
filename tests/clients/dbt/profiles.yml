shop:
  target: skep
  outputs:
    skep:
      type: hive
      host: 127.0.0.1
      port: "{{ env_var('HIVE_PORT') | as_number }}"
      schema: "{{ env_var('HIVE_SCHEMA') }}"
      auth_type: ldap
      user: admin
      password: "{{ env_var('HIVE_PASSWORD') }}"
      use_ssl: false
      use_http_transport: "{{ env_var('HIVE_OVER_HTTP') | as_bool }}"
      http_path: cliservice
      threads: 2
