/* A Windows program that presents 100 frames with Direct3D 11, for build-aux/check-wine. With
 * an argument, it ends by TerminateProcess() with that status. */

#define COBJMACROS
#include <d3d11.h>
#include <stdlib.h>

#define N_FRAMES 100

int
main (int argc, char **argv)
{
  DXGI_SWAP_CHAIN_DESC description = {
    .BufferDesc = { .Width = 160, .Height = 90, .Format = DXGI_FORMAT_R8G8B8A8_UNORM },
    .SampleDesc = { .Count = 1 },
    .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
    .BufferCount = 1,
    .OutputWindow = CreateWindowA ("static", "Game", WS_POPUP | WS_VISIBLE, 0, 0, 160, 90, NULL,
                                   NULL, NULL, NULL),
    .Windowed = TRUE,
  };
  IDXGISwapChain *swap_chain;
  ID3D11Device *device;
  ID3D11DeviceContext *context;
  ID3D11Resource *buffer;
  ID3D11RenderTargetView *target;

  if (FAILED (D3D11CreateDeviceAndSwapChain (NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                             D3D11_SDK_VERSION, &description, &swap_chain, &device,
                                             NULL, &context))
      || FAILED (IDXGISwapChain_GetBuffer (swap_chain, 0, &IID_ID3D11Resource, (void **) &buffer))
      || FAILED (ID3D11Device_CreateRenderTargetView (device, buffer, NULL, &target)))
    return 1;

  for (int i = 0; i < N_FRAMES; i++)
    {
      const float colour[4] = { (float) i / N_FRAMES, 0, 0, 1 };

      ID3D11DeviceContext_ClearRenderTargetView (context, target, colour);
      IDXGISwapChain_Present (swap_chain, 0, 0);
    }

  if (argc > 1)
    {
      ID3D11Query *query;

      /* Wine presents on a thread of its own, which has caught up once this query has an answer. */
      if (FAILED (
              ID3D11Device_CreateQuery (device, &(D3D11_QUERY_DESC){ D3D11_QUERY_EVENT }, &query)))
        return 1;
      ID3D11DeviceContext_End (context, (ID3D11Asynchronous *) query);
      while (ID3D11DeviceContext_GetData (context, (ID3D11Asynchronous *) query, NULL, 0, 0)
             == S_FALSE)
        Sleep (1);
      TerminateProcess (GetCurrentProcess (), atoi (argv[1]));
    }

  /* Releasing the device waits for the thread that presents. */
  ID3D11RenderTargetView_Release (target);
  ID3D11Resource_Release (buffer);
  IDXGISwapChain_Release (swap_chain);
  ID3D11DeviceContext_Release (context);
  ID3D11Device_Release (device);
  return 0;
}
