/* Rust's standard library asks this DLL for random bytes, and Wine 8 does not have it. */

#include <windows.h>
#include <wincrypt.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *buffer, SIZE_T size) {
    HCRYPTPROV provider;
    if (!CryptAcquireContextW(&provider, NULL, NULL, PROV_RSA_FULL, CRYPT_VERIFYCONTEXT))
        return FALSE;
    BOOL is_filled = CryptGenRandom(provider, (DWORD)size, buffer);
    CryptReleaseContext(provider, 0);
    return is_filled;
}
