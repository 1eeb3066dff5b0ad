apiVersion: v2
name: fieldgate
description: A validating admission webhook that reports every fault at its field
type: application
version: 0.2.0
appVersion: 0.2.0
# Match conditions in webhooks are stable from 1.30 on.
kubeVersion: ">=1.30.0-0"
keywords: [admission, webhook, validation, policy]
