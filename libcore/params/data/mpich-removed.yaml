# MPICH's variables that no longer have an effect, although a build may still list them.
parameters:
  - {name: MPIR_CVAR_OFI_USE_PROVIDER, replacement: FI_PROVIDER,
     help: "The ch4 device only prints a notice for this and does not select the provider."}
  - {name: MPIR_CVAR_OFI_DUMP_PROVIDERS, replacement: MPIR_CVAR_DEBUG_SUMMARY,
     help: "Gone by MPICH 3.4.3; the debug summary shows the providers considered."}
