//! A client from Hadoop's `fs.s3a.*` settings, and from the `AWS_*` variables where those say nothing.

use std::time::Duration;

use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::{ClientConfigKey, RetryConfig};
use skep_base::{Error, Result, Settings};

const REQUEST_TIMEOUT: &str = "200s";

pub fn client(bucket: &str, settings: &Settings) -> Result<AmazonS3> {
    configure(AmazonS3Builder::from_env(), bucket, settings)?.build().map_err(Error::execution)
}

fn configure(mut builder: AmazonS3Builder, bucket: &str, settings: &Settings) -> Result<AmazonS3Builder> {
    let get = |key: &str| {
        let keys = [format!("fs.s3a.bucket.{bucket}.{key}"), format!("fs.s3a.{key}")];
        keys.iter().find_map(|key| settings.get(key).map(str::trim).filter(|value| !value.is_empty()))
    };
    let flag = |key| get(key).map(|value| value.eq_ignore_ascii_case("true"));
    if bucket.is_empty() {
        return Err(Error::execution("it names no bucket"));
    }
    if let (Some(id), Some(secret)) = (get("access.key"), get("secret.key")) {
        // A session token in the environment belongs to the keys there.
        let kept = [Key::Region, Key::Endpoint, Key::S3Endpoint, Key::Client(ClientConfigKey::AllowHttp)];
        let kept = kept.into_iter().filter_map(|key| Some((key, builder.get_config_value(&key)?)));
        let fresh = kept.fold(AmazonS3Builder::new(), |fresh, (key, value)| fresh.with_config(key, value));
        builder = fresh.with_access_key_id(id).with_secret_access_key(secret);
        if let Some(token) = get("session.token") {
            builder = builder.with_token(token);
        }
    }
    let provider = get("aws.credentials.provider").unwrap_or_default();
    let sources = [
        Key::AccessKeyId,
        Key::WebIdentityTokenFile,
        Key::ContainerCredentialsRelativeUri,
        Key::ContainerCredentialsFullUri,
    ];
    if !sources.iter().any(|key| builder.get_config_value(key).is_some()) && !provider.contains("Instance") {
        if !provider.contains("Anonymous") {
            return Err(Error::execution("there are no credentials for S3")
                .note("set fs.s3a.access.key and fs.s3a.secret.key, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"));
        }
        builder = builder.with_skip_signature(true);
    }
    if let Some(region) = get("endpoint.region") {
        builder = builder.with_region(region);
    }
    let of_environment = [Key::S3Endpoint, Key::Endpoint].iter().find_map(|key| builder.get_config_value(key));
    if let Some(endpoint) = get("endpoint").or(of_environment.as_deref()).filter(|endpoint| !endpoint.is_empty()) {
        let default_scheme = if flag("connection.ssl.enabled") == Some(false) { "http" } else { "https" };
        let (scheme, host) = endpoint.split_once("://").unwrap_or((default_scheme, endpoint));
        let by_host = flag("path.style.access") == Some(false);
        let url = if by_host { format!("{scheme}://{bucket}.{host}") } else { format!("{scheme}://{host}") };
        builder = builder.with_config(Key::S3Endpoint, url).with_virtual_hosted_style_request(by_host);
        builder = builder.with_allow_http(scheme == "http");
    }
    let max_retries = get("attempts.maximum").and_then(|count| count.parse().ok()).unwrap_or(5);
    let retry = RetryConfig { max_retries, retry_timeout: Duration::from_secs(120), ..RetryConfig::default() };
    Ok(builder
        .with_bucket_name(bucket)
        .with_retry(retry)
        .with_config(Key::Client(ClientConfigKey::Timeout), REQUEST_TIMEOUT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_has_settings_of_its_own_and_none_means_no_client() {
        let mut settings = Settings::new();
        assert!(configure(AmazonS3Builder::new(), "logs", &settings).is_err());
        for (key, value) in [("access.key", "all"), ("secret.key", "s"), ("bucket.logs.access.key", "own")] {
            settings.set(format!("fs.s3a.{key}"), value);
        }
        let configured = |bucket| configure(AmazonS3Builder::new().with_token("other"), bucket, &settings).unwrap();
        assert_eq!(configured("logs").get_config_value(&Key::AccessKeyId).unwrap(), "own");
        assert_eq!(configured("more").get_config_value(&Key::AccessKeyId).unwrap(), "all");
        assert_eq!(configured("more").get_config_value(&Key::Token), None);
    }
}
