/** Everything that the server signs is a JWT under its one secret. The audience keeps one kind from passing as another. */
import type { JWTPayload } from "jose";
import { SignJWT } from "jose/jwt/sign";
import { jwtVerify } from "jose/jwt/verify";

/** `exp` is when it expires, in seconds since 1970. */
export type Expiring<Claims> = Claims & { exp: number };

export const secondsFromNow = (seconds: number): number => Math.ceil(Date.now() / 1000) + seconds;

export function sign(secret: string, audience: string, claims: Expiring<JWTPayload>): Promise<string> {
  return new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).setAudience(audience).sign(Buffer.from(secret));
}

export async function verify<Claims>(secret: string, audience: string, jwt: string): Promise<Expiring<Claims>> {
  const checks = { algorithms: ["HS256"], audience, requiredClaims: ["exp"] };
  return (await jwtVerify<Expiring<Claims>>(jwt, Buffer.from(secret), checks)).payload;
}
